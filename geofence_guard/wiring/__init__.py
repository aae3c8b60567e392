"""Topics, and the means to connect components with or without ROS."""
