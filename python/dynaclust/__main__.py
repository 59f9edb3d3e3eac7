from dynaclust.cli import program

program()
