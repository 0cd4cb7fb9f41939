"""Running plain functions as machine code. Only `backend/` imports Numba, and only when needed."""
