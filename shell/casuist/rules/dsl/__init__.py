"""The lexer and parser of `.rules` files. They resolve no names."""
