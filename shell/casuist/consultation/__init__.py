"""The guided consultation: which question comes next, and when to stop."""
