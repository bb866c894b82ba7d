package cli

import (
	"context"
	"errors"
	"os"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/spark"
	"github.com/descent/descent/table"
)

// sparkFlags move the passes to a cluster. The URL stays text until it is used, because the error for a bad value
// of a flag quotes that value, token and all.
type sparkFlags struct {
	url, table, worker string
}

func (f *sparkFlags) addFlags(g *flagGroup) {
	g.StringVar(&f.url, "spark", "", "make the passes on the Spark Connect server at a `URL` such as sc://HOST:15002; "+
		"executors must find DATA at the same paths")
	g.StringVar(&f.table, "spark-table", "", "in place of DATA, the Spark table or view of this `NAME`")
	g.StringVar(&f.worker, "spark-worker", "", "the `PATH` of descent on the executors (default: upload this binary)")
}

func (f *sparkFlags) check(paths []string, o table.Options) error {
	switch {
	case *f == sparkFlags{}:
		return nil
	case f.url == "":
		return usagef("--spark-table and --spark-worker need --spark sc://HOST:PORT")
	case f.table != "" && len(paths) > 0:
		return usagef("give either DATA or --spark-table, not both")
	case f.table != "" && !reflect.ValueOf(o).IsZero():
		return usagef("Spark reads a --spark-table by its declared types, so the flags under Reading do not apply: use a view")
	}
	if _, err := spark.ParseAddress(f.url); err != nil {
		return usageError{err}
	}
	return nil
}

// checkFit refuses at once what a table would refuse after a pass.
func (f *sparkFlags) checkFit(o *descent.Options) error {
	if f.table != "" && (o.CV > 0 || o.AutoL1 || o.AutoL2 || o.Holdout > 0) {
		return usageError{spark.ErrRowOrder}
	}
	return nil
}

// A sparkSource owns its session, and its files if it has any.
type sparkSource struct {
	spark.Source
	cluster *spark.Cluster
	files   *table.Files
}

// open returns the files as a source on the cluster, or the table if they are nil.
func (f *sparkFlags) open(ctx context.Context, files *table.Files, o table.Options) (source, error) {
	s := &sparkSource{files: files}
	address, err := spark.ParseAddress(f.url)
	if err == nil {
		s.cluster, err = spark.Connect(ctx, address, f.worker)
	}
	if err == nil && files == nil {
		s.Source, err = s.cluster.Table(ctx, f.table)
	} else if err == nil {
		s.Source, err = s.cluster.Files(ctx, files, o)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *sparkSource) Close() error {
	if s.cluster != nil {
		s.cluster.Close()
	}
	if s.files != nil {
		return s.files.Close()
	}
	return nil
}

func sparkWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    spark.WorkerCommand + " BUILD",
		Short:  "Carry out one task on a Spark executor",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return spark.Serve(cmd.Context(), args[0], os.Stdin, os.Stdout)
		},
	}
}
