"""Recovery studies: can a design of some size tell models apart, and find their parameters?"""
