package logs

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

const (
	// longestTrace is how many steps of a flow are kept.
	longestTrace = 8
	// mostFlows bounds the work on one value. Past it, flows lose their keys,
	// which can only make more of them count.
	mostFlows = 64
)

// A flow is a forbidden field, or a parameter, that a value holds.
type flow struct {
	// field is empty for a parameter, which param then indexes in Defs.
	field string
	param int
	// keys lead to it, where the value is a record or a list.
	keys []string
	// embedded marks one that is only part of a text, or of some other result.
	embedded bool
	// masks are the masking functions that it has passed through.
	masks []string
	// steps are the assignments that carried it, the latest first.
	steps []fact.Step
}

func (f flow) same(g flow) bool {
	return f.field == g.field && f.param == g.param && f.embedded == g.embedded && slices.Equal(f.keys, g.keys) && slices.Equal(f.masks, g.masks)
}

// distinct drops the flows that repeat another.
func distinct(flows []flow) []flow {
	if len(flows) > mostFlows {
		flows = each(flows, func(f *flow) { f.keys, f.embedded = nil, false })
	}
	var kept []flow
	for _, f := range flows {
		if !slices.ContainsFunc(kept, f.same) {
			kept = append(kept, f)
		}
	}
	return kept
}

// each returns edited copies of flows, which may be shared.
func each(flows []flow, edit func(*flow)) []flow {
	flows = slices.Clone(flows)
	for i := range flows {
		edit(&flows[i])
	}
	return flows
}

// under puts flows in a record or a list.
func under(key string, flows []flow) []flow {
	if key == "" {
		return flows // a spread
	}
	return each(flows, func(f *flow) { f.keys = append([]string{key}, f.keys[:min(len(f.keys), longestTrace)]...) })
}

// flattened makes flows part of a text, from which no key selects.
func flattened(flows []flow) []flow {
	return each(flows, func(f *flow) { f.keys, f.embedded = nil, true })
}

// selected takes one key from a value, or any for "". What is not in a record is
// the value itself: a part of a field is still the field, but a member of a
// parameter or of a larger whole is something else.
func selected(key string, flows []flow) []flow {
	var kept []flow
	for _, f := range flows {
		switch {
		case len(f.keys) > 0 && (key == "" || spell.Fold(f.keys[0]) == spell.Fold(key)):
			f.keys = f.keys[1:]
		case len(f.keys) > 0, (f.field == "" || f.embedded) && key != "" && !spell.IsDigit(key[0]) && !isCarrier(key):
			continue
		}
		kept = append(kept, f)
	}
	return kept
}

// attribute is selected for a member, which is not always more of the field.
func attribute(name string, flows []flow) []flow {
	if name != "" && !isPart(name) {
		flows = inRecords(flows)
	}
	return selected(name, flows)
}

func inRecords(flows []flow) []flow {
	return slices.DeleteFunc(slices.Clone(flows), func(f flow) bool { return len(f.keys) == 0 })
}

func without(key string, flows []flow) []flow {
	return slices.DeleteFunc(slices.Clone(flows), func(f flow) bool { return len(f.keys) > 0 && f.keys[0] == key })
}

func withStep(steps []fact.Step, step fact.Step) []fact.Step {
	if len(steps) == longestTrace {
		steps = steps[1:]
	}
	return append([]fact.Step{step}, steps...)
}
