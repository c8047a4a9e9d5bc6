package build

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// maxReach is how many definitions a use lists. More are gathered behind one,
// or a thousand conditional assignments would make a million references.
const maxReach = 16

// A variable is a name in a frame, and the definitions that reach this point.
type variable struct {
	reach []int
	// declared holds the kind, name and type that each definition repeats.
	declared summary.Def
	// arm is the depth of branches at which the variable lives.
	arm int
	// unset is the definition that declared it without a value, or -1.
	unset    int
	receiver bool
	// waiting are the definitions whose uses may yet run after another assignment.
	waiting []waiting
}

// A frame holds the variables of one block or function.
type frame struct {
	names    map[string]*variable
	arm      int
	function bool
}

// A change remembers what reached a variable before an arm assigned to it.
type change struct {
	variable *variable
	before   []int
}

func (b *builder) push(function bool) {
	b.frames = append(b.frames, frame{arm: b.arm, function: function})
}

func (b *builder) pop() { b.frames = b.frames[:len(b.frames)-1] }

// functionFrame indexes the frame of the enclosing function, or of the file.
func (b *builder) functionFrame() int {
	at := len(b.frames) - 1
	for !b.frames[at].function {
		at--
	}
	return at
}

func (b *builder) lookup(name string) *variable {
	for at := len(b.frames) - 1; at >= 0; at-- {
		if v := b.frames[at].names[name]; v != nil {
			return v
		}
	}
	return nil
}

func (b *builder) enter(at int, name string, v *variable) *variable {
	if b.frames[at].names == nil {
		b.frames[at].names = map[string]*variable{}
	}
	b.frames[at].names[name] = v
	return v
}

// use is what a name stands for here. A function may run at any time, so what
// reaches a global there is not known, and it stays a Symbol.
func (b *builder) use(name string) summary.Value {
	v := b.lookup(name)
	switch {
	case v != nil && v.receiver:
		return summary.Value{Kind: summary.Self}
	case v == nil, len(v.reach) == 0, v.declared.Kind == summary.Global && b.scope != 0:
		return summary.Value{Kind: summary.Symbol, Text: name}
	}
	b.await(v)
	return locals(name, v.reach)
}

func locals(name string, defs []int) summary.Value {
	if len(defs) == 1 {
		return summary.Value{Kind: summary.Local, Ref: defs[0]}
	}
	parts := make([]summary.Value, len(defs))
	for i, def := range defs {
		parts[i] = summary.Value{Kind: summary.Local, Ref: def}
	}
	return summary.Value{Kind: summary.OneOf, Text: name, Parts: parts}
}

// set makes defs the definitions that reach v, until the enclosing arm ends.
func (b *builder) set(v *variable, defs []int) {
	if v.arm < b.arm {
		b.journal = append(b.journal, change{v, v.reach})
	}
	v.reach = defs
}

// branch reads each arm from the same state, and then joins the states of
// those that run to their end. Its value is any of theirs.
func (b *builder) branch(arms []*syntax.Node) summary.Value {
	var join join
	var values []summary.Value
	for i, arm := range arms {
		b.noteCatch(arms[:i+1])
		mark := b.fork()
		v := b.value(arm)
		b.rewind(mark, &join, !ends(arm))
		if !v.IsBlank() {
			values = append(values, v)
		}
	}
	b.merge(&join)
	return several(summary.OneOf, values)
}

// noteIf pairs each arm of a chain with the else at its end.
func (b *builder) noteIf(arms []*syntax.Node) {
	last := len(arms) - 1
	for _, arm := range arms[:last] {
		b.Ifs = append(b.Ifs, [2]summary.Span{offsets(arm), offsets(arms[last])})
	}
}

func offsets(n *syntax.Node) summary.Span {
	if n == nil {
		return summary.Span{}
	}
	return summary.Span{Start: n.Start, End: n.End}
}

// A join collects what the arms of one branch leave behind.
type join struct {
	arms     int
	order    []*variable
	outcomes map[*variable]*outcome
}

// An outcome is what reaches a variable from the arms that assigned to it.
type outcome struct {
	reach []int
	arms  int
	// last is the latest of those arms.
	last int
}

func (b *builder) fork() (mark int) {
	b.arm++
	return len(b.journal)
}

// rewind undoes an arm's assignments, and adds them to the join if the arm
// continues past the branch.
func (b *builder) rewind(mark int, j *join, continues bool) {
	b.arm--
	if continues {
		j.arms++
		for _, c := range b.journal[mark:] {
			j.add(c.variable)
		}
	}
	for _, c := range slices.Backward(b.journal[mark:]) {
		c.variable.reach = c.before
	}
	b.journal = b.journal[:mark]
}

func (j *join) add(v *variable) {
	o := j.outcomes[v]
	if o == nil {
		if j.outcomes == nil {
			j.outcomes = map[*variable]*outcome{}
		}
		o = &outcome{}
		j.outcomes[v], j.order = o, append(j.order, v)
	}
	if o.last != j.arms {
		o.reach, o.arms, o.last = append(o.reach, v.reach...), o.arms+1, j.arms
	}
}

func (b *builder) merge(j *join) {
	for _, v := range j.order {
		reach := j.outcomes[v].reach
		if j.outcomes[v].arms < j.arms {
			reach = append(reach, v.reach...)
		}
		slices.Sort(reach)
		reach = slices.Compact(reach)
		if len(reach) > 1 && reach[0] == v.unset {
			reach = reach[1:]
		}
		if len(reach) > maxReach {
			gathered := b.Defs[reach[len(reach)-1]]
			gathered.Value = locals(gathered.Name, reach)
			reach = []int{b.add(gathered)}
		}
		b.set(v, reach)
	}
}

// ends reports whether control never passes the end of a node.
func ends(n *syntax.Node) bool {
	for (n.Is(syntax.Group) || n.Is(syntax.Block)) && len(n.Kids) > 0 {
		n = n.Kids[len(n.Kids)-1]
	}
	return n.Is(syntax.Return) || n.Is(syntax.Throw)
}
