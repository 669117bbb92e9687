"""Reading and classifying the forms of any page. `classifier.read_forms` does it all."""
