package script

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// SQL reads the statements that reach another server, each as a call.
//
// A function or procedure that is given a string is called by its name in
// lower case. CREATE SERVER, CREATE SUBSCRIPTION and CREATE DATABASE LINK, and
// ALTER of each, call server, subscription and link, with each string
// keyed by the word before it.
func SQL(text string) *syntax.Tree {
	tree := &syntax.Tree{Root: syntax.Make(syntax.Group, "")}
	var statement []*syntax.Node
	for at := 0; at <= len(text) && len(tree.Words) <= syntax.MaxWords; {
		token, end := sqlToken(text, at)
		if at = end; token == nil {
			continue
		}
		if token.Op != syntax.Other {
			tree.AddWord(token.Text, token.Start, token.End, token.Op == syntax.String)
		}
		if statement = append(statement, token); token.Op == syntax.Other && token.Text == ";" {
			tree.Root.Kids, statement = append(tree.Root.Kids, sqlCalls(statement)...), statement[:0]
		}
	}
	return tree
}

// sqlToken reads a word, a string or a mark. The text ends with a ";".
func sqlToken(text string, at int) (token *syntax.Node, end int) {
	rest := text[at:]
	past := func(from int, mark string) int {
		before, _, _ := strings.Cut(rest[from:], mark)
		return min(at+from+len(before)+len(mark), len(text))
	}
	switch name := syntax.Identifier(rest); {
	case rest == "":
		return syntax.Make(syntax.Other, ";"), at + 1
	case rest[0] <= ' ':
		return nil, at + 1
	case strings.HasPrefix(rest, "--"):
		return nil, past(2, "\n")
	case strings.HasPrefix(rest, "/*"):
		return nil, past(2, "*/")
	case rest[0] == '\'':
		end = past(1, "'")
		return syntax.Make(syntax.String, syntax.Text(strings.TrimSuffix(text[at+1:end], "'"), true)).At(at, end), end
	case name != "":
		return syntax.Make(syntax.Symbol, name).At(at, at+len(name)), at + len(name)
	}
	return syntax.Make(syntax.Other, rest[:1]).At(at, at+1), at + 1
}

func sqlCalls(statement []*syntax.Node) (calls []*syntax.Node) {
	for i, token := range statement[:len(statement)-1] {
		if token.Op != syntax.Symbol {
			continue
		}
		name, after := strings.ToLower(token.Text), statement[i+1:]
		switch {
		case name == "create" || name == "alter":
			if object := remoteObject(after); object != "" {
				return append(calls, sqlCall(object, token, keyedStrings(after)))
			}
		case strings.HasPrefix(name, "sp_"):
			return append(calls, sqlCall(name, token, keyedStrings(after)))
		case after[0].Text == "(" && name != "values" && name != "in":
			if args := leadingStrings(after[1:]); args != nil {
				calls = append(calls, sqlCall(name, token, args))
			}
		}
	}
	return calls
}

func sqlCall(name string, at *syntax.Node, args []*syntax.Node) *syntax.Node {
	callee := syntax.Make(syntax.Symbol, name).At(at.Start, at.End)
	return syntax.Make(syntax.Call, "", append([]*syntax.Node{callee}, args...)...)
}

func remoteObject(tokens []*syntax.Node) string {
	for _, token := range tokens {
		switch word := strings.ToLower(token.Text); word {
		case "server", "subscription", "link":
			return word
		case "public", "shared", "database", "or", "replace":
		default:
			return ""
		}
	}
	return ""
}

// leadingStrings are the arguments at the start of a list that are strings.
func leadingStrings(tokens []*syntax.Node) (args []*syntax.Node) {
	for ; len(tokens) > 1 && tokens[0].Op == syntax.String; tokens = tokens[2:] {
		if args = append(args, tokens[0]); tokens[1].Text != "," {
			break
		}
	}
	return args
}

func keyedStrings(tokens []*syntax.Node) (args []*syntax.Node) {
	key := ""
	for _, token := range tokens {
		if token.Op == syntax.String {
			args, key = append(args, syntax.Keyed(key, token)), ""
		} else if token.Op == syntax.Symbol && token.Text != "N" {
			key = strings.ToLower(token.Text)
		}
	}
	return args
}
