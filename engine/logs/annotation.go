package logs

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/taint"
)

// instrumented returns what an annotation logs of the parameters of its function,
// as Rust's #[instrument] does with all that it is not told to skip.
func instrumented(annotation link.Ref) []taint.Write {
	file, call := annotation.File, annotation.Call()
	if !catalog.LogsParameters(file.Language, file.Name(call.Callee)) {
		return nil
	}
	function := slices.IndexFunc(file.Scopes, func(s summary.Scope) bool { return slices.Contains(s.Annotations, annotation.Index) })
	if function < 0 {
		return nil
	}
	params := slices.Clone(file.Scopes[function].Params)
	write := taint.Write{Form: catalog.LoggedAs(file.Family)}
	for _, option := range call.Args {
		if file.Name(option) == "skip_all" {
			params = nil
		}
		if option.Kind != summary.Result {
			continue
		}
		switch list := &file.Calls[option.Ref]; file.Name(list.Callee) {
		case "fields":
			write.Args = append(write.Args, list.Args...)
		case "skip":
			params = slices.DeleteFunc(params, func(param int) bool {
				return slices.ContainsFunc(list.Args, func(arg summary.Value) bool { return file.Name(arg) == file.Defs[param].Name })
			})
		}
	}
	for _, param := range params {
		write.Args = append(write.Args, summary.Value{Kind: summary.Local, Ref: param})
	}
	return []taint.Write{write}
}
