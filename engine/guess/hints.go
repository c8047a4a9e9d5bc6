package guess

// Hints answers package flow's questions about the values that it has lost.
type Hints struct{}

// Keys is [KeysFor].
func (Hints) Keys(path []string) [][]string { return KeysFor(path) }

// IsSettings is [NamesSettings].
func (Hints) IsSettings(name string) bool { return NamesSettings(name) }

// Configurable is [Configurable].
func (Hints) Configurable(path []string) bool { return Configurable(path) }

// Address is 2 for [NamesAddress], 1 for [MayNameAddress], and else 0.
func (Hints) Address(name string) int {
	switch {
	case NamesAddress(name):
		return 2
	case MayNameAddress(name):
		return 1
	}
	return 0
}

// IsRequest is [NamesRequest], whatever the receiver.
func (Hints) IsRequest(function string) bool { return NamesRequest("", function) }
