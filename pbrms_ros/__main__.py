from pbrms_ros.cli.main import main

main()
