"""`export qa`: each thread that opens with a question, with its best answer."""
