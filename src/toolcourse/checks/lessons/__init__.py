"""One module of checks and hints for each lesson, named `lesson_NN_topic`."""
