package mask

import (
	"slices"
	"strings"
)

// code masks the literals and drops the comments in a span of code.
func (c *cover) code(s span, d dialect) {
	l := lexer{cover: c, dialect: d, pos: s.start, end: s.end}
	l.run()
	if l.lost {
		c.value(span{c.until(s, "\"'`"), s.end}, "")
	}
	r := codeReader{cover: c}
	for _, t := range l.tokens {
		if t.kind == comment {
			c.comment(t.span)
		} else {
			r.tokens = append(r.tokens, t)
		}
	}
	r.read()
}

// comment drops a comment, unless it may be the evidence.
func (c *cover) comment(s span) {
	switch {
	case c.message:
		c.prose(s)
	case c.forbidden != nil && c.forbidden.MatchString(c.at(s)):
		c.value(s, "")
	default:
		c.set(s, dropped)
	}
}

// A codeReader tells the literals that are names from those that are values, by where they stand.
type codeReader struct {
	*cover
	tokens []token
	// callees holds the dotted name before each bracket that is open.
	callees []string
}

// word returns the text of a token, or "" beyond the ends.
func (r *codeReader) word(i int) string {
	if i < 0 || i >= len(r.tokens) {
		return ""
	}
	return r.at(r.tokens[i].span)
}

func (r *codeReader) is(i int, choices ...string) bool { return slices.Contains(choices, r.word(i)) }

func (r *codeReader) read() {
	for i, t := range r.tokens {
		switch {
		case r.is(i, "(", "[", "{"):
			r.callees = append(r.callees, r.nameBefore(i))
		case r.is(i, ")", "]", "}"):
			r.callees = r.callees[:max(len(r.callees)-1, 0)]
		case t.kind == identifier && (r.isBarePassword(i) || r.isSymbolValue(i)):
			r.set(t.span, hidden)
		case t.kind == number && !r.message:
			r.value(t.span, r.keyBefore(i))
		case t.kind == quoted && r.isEvidence(i):
			r.prose(t.content)
		case t.kind == quoted && !r.isName(i):
			r.value(t.content, r.keyBefore(i))
		}
	}
}

// isBarePassword recognises SQL's IDENTIFIED BY, which needs no quotes.
func (r *codeReader) isBarePassword(i int) bool {
	return strings.EqualFold(r.word(i-1), "by") && strings.EqualFold(r.word(i-2), "identified")
}

// isSymbolValue recognises Ruby's key: :value and key => :value.
func (r *codeReader) isSymbolValue(i int) bool {
	isSymbol := r.is(i-1, ":") && strings.HasSuffix(r.text[:r.tokens[i].start], " :")
	return isSymbol && r.keyBefore(i-1) != "" && !r.message && !r.guard && !r.states(r.word(i))
}

// nameBefore returns the name that ends at a token, as in os.environ.get or env::var.
func (r *codeReader) nameBefore(i int) string {
	if i == 0 || r.tokens[i-1].kind != identifier {
		return ""
	}
	start := r.tokens[i-1].start
	for start > 0 && (isIdentifierByte(r.text[start-1]) || strings.IndexByte(".:->", r.text[start-1]) >= 0) {
		start--
	}
	return r.text[start:r.tokens[i-1].end]
}

// keyBefore returns the name that a literal is assigned to, or "".
func (r *codeReader) keyBefore(i int) string {
	switch {
	case r.is(i-1, ">") && r.is(i-2, "="):
		return r.word(i - 3)
	case r.is(i-1, "=", ":"):
		return r.word(i - 2)
	}
	return ""
}

func (r *codeReader) callee() string {
	for _, name := range slices.Backward(r.callees) {
		if name != "" {
			return name
		}
	}
	return ""
}

// isEvidence reports a literal that is shown as prose: a log call's message, or a guard's roles.
func (r *codeReader) isEvidence(i int) bool {
	if r.message {
		isField := r.keyBefore(i) != "" && !r.is(i-1, "=") && !mentions(fold(r.keyBefore(i)), "msg", "message", "event")
		return !r.isDefault(i) && (!isField || strings.Contains(r.word(i), " "))
	}
	if !r.guard {
		return false
	}
	demand := fold(r.keyBefore(i))
	if demand == "" || demand == "value" {
		demand = lastName(r.callee())
	}
	return !mentions(demand, "key", "secret", "token", "password") && mentions(demand, "role", "permission", "authoriz", "authorit", "scope", "policy", "secured", "matcher")
}

// isDefault reports the fallback for a setting, as in getenv("KEY", "x") and env.KEY || "x".
func (r *codeReader) isDefault(i int) bool {
	before := i - 1
	for r.is(before, "|", "?", ":", ",", "or", ")", "]") {
		before--
	}
	isSecondArgument := r.is(i-1, ",") && readsSetting(r.callee())
	followsSetting := before < i-1 && !r.is(i-1, ",") && variableName().MatchString(strings.Trim(r.word(before), `"'`))
	return isSecondArgument || followsSetting
}

var (
	name         = lazy(`^[@.~/]*[A-Za-z_][\w.:/-]{0,99}$`)
	variableName = lazy(`^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$`)
)

// isName reports a literal that names a key, a setting, a header, a module or a program.
func (r *codeReader) isName(i int) bool {
	content := r.at(r.tokens[i].content)
	if !name().MatchString(content) || looksRandom(content) {
		return false
	}
	isKey := r.is(i-1, "", "{", "[", "(", ",") && (r.is(i+1, ":", "to") || r.is(i+1, "=") && !r.is(i+2, "="))
	isSubscript := r.is(i-1, "[") && r.is(i+1, "]") && r.followsOperand(i-1)
	isLookedUp := r.is(i-1, "(") && takesName(r.nameBefore(i-1))
	isProgram := r.is(i-1, "(", "[") && r.is(i+1, ",") && isFlag(strings.Trim(r.word(i+2), `"'`))
	isDeclared := r.is(i-1, "from", "import", "require", "resource", "data", "provider", "variable", "module")
	return isKey || isSubscript || isLookedUp || isProgram || isDeclared
}

// followsOperand tells the bracket of a subscript from that of a list.
func (r *codeReader) followsOperand(i int) bool {
	if i == 0 || r.tokens[i-1].end != r.tokens[i].start {
		return false
	}
	return r.tokens[i-1].kind == identifier || r.is(i-1, ")", "]")
}

// takesName reports a function whose first argument names a setting, a header or a module.
func takesName(callee string) bool {
	switch lastName(callee) {
	case "require", "import", "define", "header", "setheader", "addheader", "setrequestproperty", "setproperty", "setdefault", "setenv":
		return true
	case "set", "add", "put", "append":
		return mentions(fold(callee), "header")
	}
	return readsSetting(callee)
}

func readsSetting(callee string) bool {
	last := lastName(callee)
	isGetter := strings.HasPrefix(last, "get") || strings.HasPrefix(last, "lookup") || slices.Contains([]string{"fetch", "var", "env", "config"}, last)
	return isGetter && mentions(fold(callee), "env", "config", "propert", "setting", "viper", "connectionstring")
}

// lastName returns the last part of a dotted name, folded.
func lastName(dotted string) string { return fold(dotted[strings.LastIndexAny(dotted, ".:>")+1:]) }
