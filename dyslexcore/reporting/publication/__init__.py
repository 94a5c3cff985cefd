"""One folder with what a paper needs: tables, figures, methods, and a script that checks them."""
