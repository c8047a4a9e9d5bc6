package logs

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// instrumented returns the annotations that log the parameters of their function,
// as Rust's #[instrument] does with all that it is not told to skip.
func (r *reader) instrumented() []statement {
	var statements []statement
	for _, scope := range r.Scopes {
		for _, call := range scope.Annotations {
			if catalog.LogsParameters(r.Language, r.Name(r.Calls[call].Callee)) {
				statements = append(statements, statement{call, r.recorded(r.Calls[call], scope.Params)})
			}
		}
	}
	return statements
}

func (r *reader) recorded(annotation summary.Call, params []int) (written []flow) {
	for _, option := range annotation.Args {
		if r.Name(option) == "skip_all" {
			params = nil
		} else if option.Kind == summary.Result {
			switch list := r.Calls[option.Ref]; r.Name(list.Callee) {
			case "fields":
				written = r.arguments(list.Args, keys, shown)
			case "skip":
				params = slices.DeleteFunc(slices.Clone(params), func(param int) bool {
					return slices.ContainsFunc(list.Args, func(arg summary.Value) bool { return r.Name(arg) == r.Defs[param].Name })
				})
			}
		}
	}
	for _, param := range params {
		written = append(written, r.variable(param)...)
	}
	return distinct(written)
}
