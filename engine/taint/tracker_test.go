package taint_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
	"github.com/plumbgate/plumbgate/engine/taint"
)

var tracker = taint.New([]string{"phone", "ssn", "token", "card.number"}, []string{"mask"})

func TestNamed(t *testing.T) {
	for name, want := range map[string]string{
		"recipient_phone": "phone", "getSSN": "ssn", "ssn_value": "ssn", "accessTokens": "token", "cardNumber": "card.number",
		"has_ssn": "", "maskedPhone": "", "className": "", "phone_kind": "", "number": "",
		"nextPageToken": "", "continuation_token": "", "cancellationToken": "", "max_tokens": "", "outputTokens": "",
		"getClientRequestToken": "", "requestToken": "token",
	} {
		if got := strings.Join(tracker.Named(name), " "); got != want {
			t.Errorf("%s names %q, want %q", name, got, want)
		}
	}
}

// TestSent checks each call of send in an archive. After "carries" its line lists the fields.
func TestSent(t *testing.T) {
	files := linktest.Read(t, "testdata/sent.txtar")
	program := linktest.Program(files.Policy())
	view := files.Open(t, program)
	for _, path := range files.Paths() {
		l := program.Linker(view.Reader())
		file, lines := l.Open(path), strings.Split(files[path], "\n")
		leaks := tracker.Leaks(l, file, func(call link.Ref) []taint.Write {
			if call.File.Name(call.Call().Callee) != "send" {
				return nil
			}
			return []taint.Write{{Args: call.Call().Args, Form: catalog.Sent}}
		})
		for i, call := range file.Calls {
			if file.Name(call.Callee) != "send" {
				continue
			}
			var got []string
			for _, leak := range leaks {
				if leak.Call.Index == i {
					got = append(got, strings.Join(slices.Concat(append(leak.Routes, []string{leak.Field})...), ":"))
				}
			}
			if _, want, _ := strings.Cut(lines[call.Line-1], " carries "); !slices.Equal(got, strings.Fields(want)) {
				t.Errorf("%s:%d carries %q, want %q", path, call.Line, got, want)
			}
		}
	}
}

func TestLeaksTellSinksApart(t *testing.T) {
	files := linktest.Files{
		"app/out.py": "def both(a, b):\n    send(a)\n    send(b)\n",
		"app/use.py": "from out import both\ndef f(user):\n    both(user.ssn, {'to': user.phone})\n",
	}
	program := linktest.Program(files.Policy())
	l := program.Linker(files.Open(t, program).Reader())
	leaks := tracker.Leaks(l, l.Open("app/use.py"), func(call link.Ref) []taint.Write {
		if call.Call().Callee.Text != "send" {
			return nil
		}
		return []taint.Write{{Args: call.Call().Args, Form: catalog.Sent, To: call}}
	})
	got := map[int]string{}
	for _, leak := range leaks {
		got[leak.To.Call().Line] += leak.Field
	}
	if len(got) != 2 || got[2] != "ssn" || got[3] != "phone" {
		t.Errorf("got %v", got)
	}
}
