from threshr.cli import main

main()
