package document

import "strings"

// Find returns the member with the first of the names that is present, in any
// spelling: see [Fold].
func (v *Value) Find(names ...string) *Value {
	for _, name := range names {
		for _, member := range v.Members() {
			if SameFolded(member.Key, name) {
				return member
			}
		}
	}
	return nil
}

// Fold makes one of log-calls, log_calls and logCalls.
func Fold(key string) string {
	return strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == ' ' }

// SameFolded is whether Fold makes one of a key and a name in ASCII. It does not
// allocate, since loading a policy is mostly this.
func SameFolded(key, name string) bool {
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		for i < len(key) && isSeparator(rune(key[i])) {
			i++
		}
		for j < len(name) && isSeparator(rune(name[j])) {
			j++
		}
		if i == len(key) || j == len(name) {
			return i == len(key) && j == len(name)
		}
		if key[i] != name[j] && lower(key[i]) != lower(name[j]) {
			return false
		}
	}
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
