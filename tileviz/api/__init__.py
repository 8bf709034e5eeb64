"""The Python interface: a call for each question, and estimators for scikit-learn."""
