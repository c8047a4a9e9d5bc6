package hook

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxBrackets bounds how deep a command can nest, since the parser recurses.
const maxBrackets = 10_000

// A shellPatch is a patch that a shell command gives to apply_patch.
type shellPatch struct {
	// folder is where the command has gone by then, from where it started.
	folder, text string
}

// patchesIn finds the patches that a shell command applies, as opposed to those
// that it only mentions. It finds none in a command that the shell would refuse.
func patchesIn(command string) []shellPatch {
	if strings.Count(command, "(")+strings.Count(command, "{") > maxBrackets {
		return []shellPatch{{text: command}} // rather judge a mention than miss a patch
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	finder := patchFinder{command: command}
	syntax.Walk(script, finder.visit)
	return finder.found
}

type patchFinder struct {
	command, folder string
	// unclaimed is the text of the last statement with a patch in it, which a pipe may pass on.
	unclaimed string
	found     []shellPatch
}

func (f *patchFinder) visit(node syntax.Node) bool {
	if subshell, ok := node.(*syntax.Subshell); ok {
		outside := f.folder
		for _, statement := range subshell.Stmts {
			syntax.Walk(statement, f.visit)
		}
		f.folder = outside
		return false
	}
	if statement, ok := node.(*syntax.Stmt); ok {
		if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			f.call(call, statement.Redirs)
		}
	}
	return true
}

func (f *patchFinder) call(call *syntax.CallExpr, redirections []*syntax.Redirect) {
	inputs := call.Args[1:len(call.Args):len(call.Args)]
	for _, r := range redirections {
		inputs = append(inputs, r.Word, r.Hdoc)
	}
	for _, input := range inputs {
		if text := f.written(input); strings.Contains(text, beginPatch) {
			f.unclaimed = text
		}
	}
	switch filepath.Base(f.written(call.Args[0])) {
	case "cd":
		f.folder = absolute(f.folder, f.written(call.Args[len(call.Args)-1]))
	case "apply_patch", "applypatch":
		if f.unclaimed != "" {
			f.found, f.unclaimed = append(f.found, shellPatch{f.folder, f.unclaimed}), ""
		}
	case "sh", "bash", "zsh":
		for _, inner := range patchesIn(f.unclaimed) {
			f.found, f.unclaimed = append(f.found, shellPatch{absolute(f.folder, inner.folder), inner.text}), ""
		}
	}
}

// written returns a word without its quotes. An expansion stays as it is written.
func (f *patchFinder) written(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return f.join(word.Parts)
}

func (f *patchFinder) join(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unescaped.Replace(f.join(part.Parts)))
		default:
			text.WriteString(f.command[part.Pos().Offset():part.End().Offset()])
		}
	}
	return text.String()
}

// unescaped undoes the escapes that hold between double quotes.
var unescaped = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`")
