from genebraid.cli import program

program()
