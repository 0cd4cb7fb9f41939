"""How well namings trade simplicity against informativeness, and real languages to compare with."""
