from optdesk.cli import main

main()
