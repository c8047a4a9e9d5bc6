package build

import "slices"

// Code is read once, from top to bottom, but a use in a loop or a closure may run after
// an assignment that stands below it:
//
//	url = PRIMARY
//	while not send(url):
//	    url = BACKUP
//
// The use lists only the first definition. That one then waits until the loop's end, and
// takes each assignment that is read meanwhile as one of its [summary.Def.Later]. So
// values stay free of cycles, and a reader that wants the later ones asks for them.

// maxLater is how many later assignments a definition lists, and how many
// definitions of one variable wait at once.
const maxLater = 16

// A repeat is a loop, or a closure, which may run at any time.
type repeat struct {
	// firstDef is the index that the first definition inside it has.
	firstDef int
	// end is the offset past which nothing is assigned before it runs again.
	end int
}

// A waiting definition is replaced by the assignments before an offset.
type waiting struct{ def, end int }

// repeat enters a loop or a closure, and returns the function that leaves it.
func (b *builder) repeat(end int) (leave func()) {
	b.repeats = append(b.repeats, repeat{len(b.Defs), end})
	return func() { b.repeats = b.repeats[:len(b.repeats)-1] }
}

// await notes a use of a variable. Each definition that reaches it from outside a repeat waits for that one's end.
func (b *builder) await(v *variable) {
	for _, def := range v.reach {
		end := 0
		for at := len(b.repeats) - 1; at >= 0 && b.repeats[at].firstDef > def; at-- {
			end = max(end, b.repeats[at].end)
		}
		if at := slices.IndexFunc(v.waiting, func(w waiting) bool { return w.def == def }); at >= 0 {
			v.waiting[at].end = max(v.waiting[at].end, end)
		} else if end > 0 && len(v.waiting) < maxLater {
			v.waiting = append(v.waiting, waiting{def, end})
		}
	}
}

// replace gives an assignment to the definitions of its variable that wait for one.
func (b *builder) replace(v *variable, assignment int) {
	v.waiting = slices.DeleteFunc(v.waiting, func(w waiting) bool { return w.end <= b.Defs[assignment].Start })
	for _, w := range v.waiting {
		if later := &b.Defs[w.def].Later; len(*later) < maxLater {
			*later = append(*later, assignment)
		}
	}
}
