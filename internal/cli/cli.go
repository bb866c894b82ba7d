// Package cli is the descent command. It alone touches the terminal and signals.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/descent/descent/internal/cli/terminal"
)

// Main runs the command line of this process, and returns its exit status.
func Main() int {
	ctx, stop := interruptible()
	defer stop()
	a := &app{stdout: terminal.Safe(os.Stdout), stderr: terminal.Safe(os.Stderr)}
	return a.run(ctx, os.Args[1:])
}

// An app is what all commands share.
type app struct {
	// Both streams escape control characters.
	stdout, stderr io.Writer
	args           []string
	quiet          bool
	// started says that the command line was understood.
	started bool
}

func (a *app) run(ctx context.Context, args []string) int {
	a.args = args
	root := a.rootCommand()
	refuseUnknownTopics(root)
	root.SetArgs(protectExpression(root, args))
	root.SetErr(a.stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = usageError{err}
	}
	return a.finish(ctx, cmd, err)
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "descent",
		Short: "Fit linear models and minimise functions by gradient descent and its relatives",
		Example: `  descent fit houses.csv --target price --out model.json
  descent predict model.json new-houses.csv
  descent minimize '100*(y-x^2)^2+(1-x)^2' --start x=-1.2,y=1`,
		Long:             exitStatusHelp,
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.AddCommand(
		a.fitCommand(),
		a.predictCommand(),
		a.scoreCommand(),
		a.compareCommand(),
		a.optimizeCommand(minimize),
		a.optimizeCommand(maximize),
		a.exportCommand(),
		sparkWorkerCommand(),
	)
	root.SetHelpFunc(printHelp)
	root.SetFlagErrorFunc(explainFlagError)
	return root
}

// version is what the go command took from the module's tag or commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) addQuiet(g *flagGroup) {
	g.BoolVarP(&a.quiet, "quiet", "q", false, "show no notes and no progress; errors still show")
}

func (a *app) note(notes ...string) {
	if a.quiet {
		return
	}
	for _, note := range notes {
		a.tell("note: " + terminal.Line(note))
	}
}

// tell writes a line to standard error. If that fails, there is nowhere left to say so.
func (a *app) tell(line string) { _, _ = fmt.Fprintln(a.stderr, line) }

func (a *app) print(text string) error {
	_, err := io.WriteString(a.stdout, text)
	return err
}

// dataOut is standard output for CSV and the like, which must reach a file or a program unchanged.
func (a *app) dataOut() io.Writer {
	if terminal.Width(os.Stdout) > 0 {
		return a.stdout
	}
	return os.Stdout
}

// startStatus returns nil if nobody would see a status line, or if results that stream to the same screen would
// run into it.
func (a *app) startStatus(streaming bool) *terminal.Status {
	if a.quiet || terminal.Width(os.Stderr) == 0 || streaming && terminal.Width(os.Stdout) > 0 {
		return nil
	}
	return terminal.NewStatus(os.Stderr, func() int { return terminal.Width(os.Stderr) })
}
