package bench

import (
	"context"
	"fmt"
	"os/exec"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/app/hook/hooktest"
)

// agents times single files of the changes, as an agent proposes them.
func (b *Bench) agents(ctx context.Context) error {
	if err := b.checkOut("main"); err != nil {
		return err
	}
	server := exec.Command(b.Client, "mcp")
	server.Dir = b.repo("small")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(ctx, &sdk.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	for kind, e := range edits {
		var hooks, calls [][]measure
		for sample := range samples * filesPerAgent {
			n := sample / samples
			if e.branch == "call" && n > 0 {
				break // its other files are as those that grow
			}
			i := edited(kind, sample%samples, n)
			_, text := e.apply(b.corpus[i], n)
			name := placed(i, b.corpus[i])
			hook := process(server.Dir, hooktest.Write("claude", server.Dir, name, string(text)), b.Client, "hook", "claude")
			m, err := compare(b.Rounds, b.anew(hook), b.peer(fmt.Sprint(e.branch, sample%samples), name), proposal(ctx, session, name, string(text)))
			if err != nil {
				return err
			}
			hooks, calls = append(hooks, m), append(calls, []measure{m[2], m[1]})
		}
		b.row("`hook`, one of the files that "+e.does, "the peer", hooks...)
		b.row("a warm MCP call, the same", "the peer", calls...)
	}
	return nil
}

// proposal is the job of asking about a file. Each time it is new text, as an agent's is.
func proposal(ctx context.Context, session *sdk.ClientSession, name, text string) job {
	return func(bool) (int64, error) {
		text += "\n"
		files := []map[string]string{{"path": name, "content": text}}
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "check_change", Arguments: map[string]any{"files": files}})
		if err == nil && result.IsError {
			err = fmt.Errorf("check_change: %v", result.Content[0])
		}
		return 0, err
	}
}
