// Command descent fits linear models and minimises functions by gradient descent and its relatives.
package main

import (
	"os"

	"github.com/descent/descent/internal/cli"
)

func main() { os.Exit(cli.Main()) }
