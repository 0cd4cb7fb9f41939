"""What happens to a population besides talk."""
