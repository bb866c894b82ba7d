package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/descent/descent/internal/cli/terminal"
)

const (
	groupKey  = "descent-group"
	helpWidth = 100
)

// A flagGroup is the flags under one heading of --help.
type flagGroup = pflag.FlagSet

// addFlags gives a command the flags that define adds. Headings appear in the order of their first use.
func addFlags(cmd *cobra.Command, heading string, define ...func(*flagGroup)) {
	group := &flagGroup{}
	for _, add := range define {
		add(group)
	}
	cmd.Flags().SortFlags = false
	group.VisitAll(func(f *pflag.Flag) {
		f.Annotations = map[string][]string{groupKey: {heading}}
		cmd.Flags().AddFlag(f)
		if value, _ := pflag.UnquoteUsage(f); value == "FILE" || value == "" {
			return
		}
		var words []string
		if value, ok := f.Value.(parsed); ok {
			words = value.words
		}
		// This fails only for a flag that is unknown, or has completions already.
		_ = cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	})
}

func printHelp(cmd *cobra.Command, _ []string) {
	const narrowest = 60
	width := min(max(cmp.Or(terminal.Width(os.Stdout), helpWidth), narrowest), helpWidth)
	_, _ = io.WriteString(cmd.OutOrStdout(), helpText(cmd, width)) // cobra takes no error from here
}

func helpText(cmd *cobra.Command, width int) string {
	parts := []string{cmd.Short + "."}
	if cmd.HasExample() {
		parts = append(parts, "Examples:\n"+cmd.Example)
	}
	if cmd.HasAvailableSubCommands() {
		list := "Commands:"
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				list += fmt.Sprintf("\n  %-12s%s", sub.Name(), sub.Short)
			}
		}
		parts = append(parts, "Usage:\n  "+cmd.CommandPath()+" COMMAND [--help]", list)
	} else {
		parts = append(parts, "Usage:\n  "+cmd.UseLine())
	}
	if cmd.Long != "" {
		parts = append(parts, strings.TrimSpace(cmd.Long))
	}
	return strings.Join(append(parts, flagSections(cmd, width)...), "\n\n") + "\n"
}

func flagSections(cmd *cobra.Command, width int) (sections []string) {
	var headings []string
	groups := map[string]*flagGroup{}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		heading := cmp.Or(strings.Join(f.Annotations[groupKey], ""), "Other")
		if !slices.Contains(headings, heading) {
			headings, groups[heading] = append(headings, heading), &flagGroup{}
		}
		groups[heading].AddFlag(f)
	})
	for _, heading := range headings {
		sections = append(sections, heading+":\n"+strings.TrimRight(groups[heading].FlagUsagesWrapped(width), "\n"))
	}
	return sections
}

// refuseUnknownTopics makes "help nonsense" and "completion nonsense" bad usage. Cobra would let them succeed.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, zsh, fish or powershell") }
		}
	}
}

// explainFlagError words a bad value as the library does, and names the flag nearest to an unknown one.
func explainFlagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s is %q: %w", bad.GetFlag().Name, bad.GetValue(), bad.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	nearest, least := "", min(3, len(unknown.GetSpecifiedName()))
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if distance := levenshtein.ComputeDistance(f.Name, unknown.GetSpecifiedName()); distance < least {
			nearest, least = f.Name, distance
		}
	})
	if nearest == "" {
		return err
	}
	return fmt.Errorf("%w: did you mean --%s?", err, nearest)
}
