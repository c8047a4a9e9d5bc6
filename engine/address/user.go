package address

import "strings"

// UserLength returns the length of the "user:password@" at the start of what
// follows a URL's "://", or 0 if there is none.
//
// People leave any character unescaped in a password, so no delimiter ends it.
// It ends at the first @ after which the text reads as an address.
func UserLength(scheme, text string) int {
	isStore := Address{Scheme: normalScheme(scheme)}.IsStore()
	start := 0
	for range maxAtSigns {
		at := strings.IndexByte(text[start:], '@')
		if at < 0 || isPastUser(text[start:], at, isStore) {
			break
		}
		start += at + 1
	}
	return start
}

const maxAtSigns = 64

// isPastUser reports whether a text starts with its hosts, so that the @ at a
// position belongs to what follows them.
func isPastUser(text string, at int, isStore bool) bool {
	const endsHosts = "/?#;\\ \t\n\"'"
	end := strings.IndexAny(text[:at], endsHosts)
	if option := optionStart(text[:at], ","); option >= 0 && (end < 0 || option < end) {
		end = option // cache:6379,password=a@b
	}
	if end < 0 || !isHostList(text[:end]) {
		return false
	}
	// A web address has an @ anywhere. That of a store has one only in an option.
	between := text[end:at]
	return !isStore || optionStart(between, "?;&,") >= 0 || strings.ContainsAny(between, " \t\n\"'")
}

// optionStart returns the position of the first separator that "name=" follows, or -1.
func optionStart(text, separators string) int {
	const shortestName = 3
	for i := range len(text) {
		if strings.IndexByte(separators, text[i]) < 0 {
			continue
		}
		rest := strings.TrimLeftFunc(text[i+1:], isOptionLetter)
		if len(text[i+1:])-len(rest) >= shortestName && strings.HasPrefix(rest, "=") {
			return i
		}
	}
	return -1
}

func isOptionLetter(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || strings.ContainsRune("_-. ", c)
}

// isHostList reports whether a text is nothing but hosts and their ports.
func isHostList(text string) bool {
	for one := range strings.SplitSeq(text, ",") {
		_, port, hasPort := strings.Cut(one[strings.LastIndexByte(one, ']')+1:], ":")
		if _, _, ok := splitHostPort(one, true); one != "" && (!ok || hasPort && !isPort(port)) {
			return false
		}
	}
	return true
}

// isPort reports a number, or one that is filled in later, such as ${PORT}, $PORT or %d.
func isPort(text string) bool {
	if text == "" {
		return false
	}
	isVerb := len(text) == 2 && text[0] == '%'
	isVariable := text[0] == '$' && text == strings.ToUpper(text) || strings.ContainsAny(text, Hole+"{")
	return isVerb || isVariable || strings.Trim(text, "0123456789") == ""
}
