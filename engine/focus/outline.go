package focus

import (
	"bytes"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// An outline is a file cut into blocks, which together are all of its text.
type outline struct {
	text   string
	blocks []block
	// assignments are the offsets of the = signs that assign.
	assignments []int
	// variables are the names that statements declare; see [outline.names].
	variables map[string]bool
}

// A block is one declaration or statement of the file or of a type in it.
type block struct {
	start, end int
	// lead is its first line of code that is no annotation, from where it begins to declare.
	lead string
	// owner is the object that a decorator such as @app.route hands the block to.
	owner string
	kind  kind
}

type kind uint8

// The kinds from statement on define names and use them.
const (
	comment kind = iota
	imports
	header // the first lines of a type or namespace, whose members are blocks
	footer // the line that closes one
	statement
	call // a statement such as app.use(guard), which may change its receiver
	function
)

func (o *outline) textOf(b block) string { return strings.TrimRight(o.text[b.start:b.end], " \t\r\n") }

// skim cuts a file where both its brackets and its indentation say that a
// declaration starts. It returns nil if the brackets do not add up, or for a
// language that it does not know.
func skim(language string, text []byte) *outline {
	var s skimmer
	switch language {
	case "Python", "Ruby":
		s.hashComments = true
	case "Go", "Java", "Kotlin", "JavaScript", "TypeScript", "Rust", "C#":
	case "PHP":
		// Between ?> and <? lies a page, not code.
		if bytes.Contains(text, []byte("?>")) {
			return nil
		}
	default:
		return nil
	}
	if hasBareReturn(text) {
		return nil
	}
	s.text = string(text)
	for s.at < len(s.text) {
		s.line()
	}
	if s.depth != 0 || s.broken {
		return nil
	}
	for i := range s.blocks {
		if s.blocks[i].end = len(s.text); i > 0 {
			s.blocks[i-1].end = s.blocks[i].start
		}
	}
	return &outline{text: s.text, blocks: s.blocks, assignments: s.assignments}
}

type skimmer struct {
	scanner
	blocks []block
	// indent and opening are the indentation and the depth of brackets at which the last block began.
	indent, opening int
	// annotated is set while the last block holds only annotations.
	annotated bool
}

// line takes in one line, with any more that a string or comment in it runs over.
func (s *skimmer) line() {
	start, depth, last := s.at, s.depth, s.last
	hasCode := s.scanLine()
	indent := indentOf(s.text[start:s.at])
	content := s.text[start+indent : s.at]
	switch {
	case hasCode && len(s.blocks) > 0 && s.closesType(content, indent, depth):
		s.blocks = append(s.blocks, block{start: start, lead: content, kind: footer})
		s.indent, s.opening, s.annotated = indent, s.depth, false
		return
	case len(s.blocks) == 0 || (hasCode || strings.TrimSpace(content) != "") && s.startsBlock(content, indent, depth, last, hasCode):
		s.blocks = append(s.blocks, block{start: start})
		s.indent, s.opening, s.annotated = indent, depth, false
	case s.blocks[len(s.blocks)-1].lead != "" || depth > s.opening:
		return
	}
	if b := &s.blocks[len(s.blocks)-1]; hasCode {
		b.classify(content)
		s.annotated = b.lead == ""
	}
}

func (b *block) classify(line string) {
	if b.lead = declarationIn(line); b.lead == "" {
		if owner := firstWord(line[1:]); line[0] == '@' && strings.HasPrefix(line[1+len(owner):], ".") {
			b.owner = owner
		}
		b.kind = statement
		return
	}
	if b.kind = kindOf(b.lead); b.kind == function && b.owner != "" {
		b.kind = call
	}
}

// closesType reports a line that ends more than the block that it follows.
func (s *skimmer) closesType(content string, indent, depth int) bool {
	return content[0] == '}' && depth == s.opening || s.hashComments && strings.TrimSpace(content) == "end" && indent < s.indent
}

// startsBlock is told the depth before the line, and the last character of code before it.
func (s *skimmer) startsBlock(content string, indent, depth int, last byte, hasCode bool) bool {
	switch current := s.blocks[len(s.blocks)-1].kind; {
	case current == comment:
		return hasCode
	case s.annotated || current != header && (depth > s.opening || indent > s.indent) || hasCode && continues(content):
		return false
	case current == header && indent > s.indent:
		return depth == s.opening+1 && last == '{' || depth == s.opening && s.hashComments
	case !hasCode && s.hashComments:
		// Such a comment may stand at the margin in the middle of a function.
		return false
	}
	return depth <= s.opening && indent <= s.indent && !strings.ContainsRune(`,=+\.&|%?<-`, rune(last))
}

func continues(line string) bool {
	if strings.ContainsRune(")]}{.,?:&|+=-%", rune(line[0])) {
		return true
	}
	switch firstWord(line) {
	case "end", "else", "elif", "elsif", "except", "finally", "catch", "rescue", "ensure", "when", "where", "throws", "extends", "implements":
		return true
	}
	return false
}

// declarationIn returns a line without the annotations that it starts with,
// whose brackets would pass for a function's. It is "" if the line holds no more.
func declarationIn(line string) string {
	rest := line
	for length := annotationLength(rest); length > 0; length = annotationLength(rest) {
		rest = strings.TrimLeft(rest[length:], " \t\r\n")
	}
	switch {
	case len(rest) == len(line) || firstWord(rest) != "":
		return rest
	case strings.HasPrefix(rest, "="), strings.LastIndexAny(line, ";{}") == len(strings.TrimSpace(line))-1:
		return line // as in @count = 0 or [a, b] = pair
	}
	return ""
}

// annotationLength measures the annotation that a text starts with. Rust's pub(crate) counts as one.
func annotationLength(text string) int {
	name := 0
	switch {
	case strings.HasPrefix(text, "@"):
		name = len(text) - len(strings.TrimLeftFunc(text[1:], inDottedName))
	case strings.HasPrefix(text, "#["):
		name = len("#")
	case strings.HasPrefix(text, "pub("):
		name = len("pub")
	case !strings.HasPrefix(text, "["):
		return 0
	}
	return name + bracketedLength(text[name:])
}

func inDottedName(c rune) bool {
	return c == '.' || c == ':' || c < 0x80 && spell.InIdentifier(byte(c))
}

func kindOf(line string) kind {
	head := line[:strings.IndexAny(line+"(", "(={")]
	declaresType, declaresVariable, last := false, false, ""
	for _, word := range spell.Identifiers(head) {
		declaresType, declaresVariable, last = declaresType || namesType(last), declaresVariable || last == "val" || last == "var", word
	}
	switch firstWord(line) {
	case "import", "from", "require", "require_relative", "require_once", "include", "use", "using", "package":
		return imports
	case "if", "for", "while", "with", "try", "switch", "unless", "begin", "type":
		return statement
	case "def", "func":
		return function
	}
	switch {
	case strings.Contains(line, "require(") || strings.HasPrefix(line, "<?"):
		return imports
	case declaresType:
		return header
	case strings.Contains(head, ".") && !strings.Contains(strings.TrimSpace(head), " ") && strings.HasPrefix(line[len(head):], "("):
		return call
	case strings.Contains(line, "=>") || strings.Contains(line, "function") || fromName(line) != line:
		return function
	case strings.HasPrefix(line[len(head):], "(") && last != "" && !isKeyword(last) && !declaresVariable:
		return function
	}
	return statement
}

func namesType(word string) bool {
	switch word {
	case "class", "interface", "namespace", "module", "impl", "object", "trait", "record", "mod", "extension":
		return true
	}
	return false
}

// importsEverything reports an import whose names the line does not show.
func importsEverything(text string) bool {
	switch firstWord(strings.TrimSpace(text)) {
	case "import", "from", "use", "const", "let", "var":
		return strings.Contains(text, "*") || strings.Contains(text, `. "`)
	}
	return true
}
