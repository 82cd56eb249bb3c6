"""The API's operations, a class for each subject."""
