// Command kinjoin runs SQL with the kin functions, from scripts or in a shell.
package main

import (
	"os"

	"kinjoin/cli/command"
)

func main() { os.Exit(command.Main(os.Args[1:])) }
