// Package catalog is the registry of SQL functions, and installs them in a DuckDB database.
//
// Each [Function] becomes a macro in the catalog "kin". The macro of a scalar function calls its [binding.Kernel].
// The macro of a table function calls its Plan, which returns the SQL to run. That SQL may call kernels, scan a
// [Source], or run a [job.Definition] over whole inputs.
package catalog

import (
	"slices"
	"strings"

	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/job"
	"kinjoin/catalog/query"
)

// Version is the version of kinjoin.
const Version = "0.2.0"

// Function declares one SQL function. The command's help and the reference are generated from it.
type Function struct {
	Name    string
	Topic   string // the heading under which the function is listed
	Doc     string // Markdown; the first sentence is the summary
	Example string // statements that run in an empty database, and may read examples/
	Params  []call.Param

	// DriverOnly marks a function that exists for a distributed driver such as kinjoin.spark. It is installed
	// like any other, but is omitted from the reference, the help index and completion.
	DriverOnly bool

	// Kernels without a name are the overloads of a scalar function. Named kernels are called by the SQL of Plan.
	Kernels []binding.Kernel
	// Plan makes this a table function. It runs when DuckDB binds the call, validates the arguments and returns
	// the final SELECT.
	Plan   func(q *query.Builder) string
	Source Source          // scanned through [query.Builder.SourceCall]
	Job    *job.Definition // started by [query.Builder.StartJob]
}

// Source produces rows in Go. It runs when DuckDB binds the query, and returns a description of the rows.
type Source func(args *call.Args, session *binding.Session) (*binding.Table, error)

// registry is sorted by name.
var registry []*Function

// Register adds function to the functions that are installed in every database. Call it from init.
// It panics if the name is already registered.
func Register(function Function) {
	index, exists := slices.BinarySearchFunc(registry, function.Name, func(f *Function, name string) int {
		return strings.Compare(f.Name, name)
	})
	if exists {
		panic("catalog: " + function.Name + " is registered twice")
	}
	registry = slices.Insert(registry, index, &function)
}

// Functions returns all registered functions, sorted by name.
func Functions() []*Function { return registry }

// PublicFunctions returns the registered functions that are not DriverOnly, sorted by name.
func PublicFunctions() []*Function {
	return slices.DeleteFunc(slices.Clone(registry), func(f *Function) bool { return f.DriverOnly })
}

// FindFunction returns the function with the given name, compared case-insensitively, or nil if there is none.
func FindFunction(name string) *Function {
	if index := slices.IndexFunc(registry, func(f *Function) bool { return strings.EqualFold(f.Name, name) }); index >= 0 {
		return registry[index]
	}
	return nil
}

// Signature returns the name and the parameters with their defaults, such as "jaccard(a, b, n := 3)".
func (f *Function) Signature() string {
	return f.Name + "(" + f.formatParams(func(name string) string { return name }) + ")"
}

// Summary returns the first sentence of f.Doc.
func (f *Function) Summary() string {
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(f.Doc), " "), ". ")
	return strings.TrimSuffix(sentence, ".") + "."
}

// formatParams returns the parameter list, with quote applied to each name.
func (f *Function) formatParams(quote func(name string) string) string {
	list := make([]string, len(f.Params))
	for i, param := range f.Params {
		list[i] = quote(param.Name)
		if param.Default != nil {
			list[i] += " := " + param.DefaultSQL()
		}
	}
	return strings.Join(list, ", ")
}
