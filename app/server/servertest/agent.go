package servertest

import (
	"encoding/json"
	"errors"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/app/server/keys"
)

// IssueKey returns the secret of a new key for some of the Org's repositories, or for all.
func (r *Rig) IssueKey(name string, repos ...string) string {
	r.T.Helper()
	secret, err := r.Keys.Issue(r.Context(), keys.IssueRequest{Tenant: r.Org.Login, Name: name, Repos: repos, All: len(repos) == 0, Days: keys.MostDays, By: r.Dana.Login})
	r.Must(err)
	return secret
}

// An Agent calls a server's tools over MCP.
type Agent struct {
	rig     *Rig
	session *sdk.ClientSession
}

// Connect returns an agent that has a key.
func (p *Replica) Connect(secret string) *Agent {
	r := p.rig
	r.T.Helper()
	transport := &sdk.StreamableClientTransport{Endpoint: p.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(secret)}}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "servertest"}, nil).Connect(r.Context(), transport, nil)
	r.Must(err)
	r.T.Cleanup(func() { session.Close() })
	return &Agent{r, session}
}

// Call runs a tool and decodes its result into out. A tool's own error is returned as one.
func (a *Agent) Call(tool string, arguments, out any) error {
	result, err := a.session.CallTool(a.rig.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError {
		return errors.New(text)
	}
	return json.Unmarshal([]byte(text), out)
}

type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(request)
}
