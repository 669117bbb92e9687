"""Models and numeric tools: text encoders, small networks, SimHash and graph centrality."""
