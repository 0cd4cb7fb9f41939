"""Word learners scored on each of people's choices, given what they chose before."""
