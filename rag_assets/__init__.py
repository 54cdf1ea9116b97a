"""The write side: reads reports and keeps the workspace current."""
