package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
)

const (
	diligent    = "diligent"
	rubberStamp = "rubber-stamp"
	reviewed    = "services/payments-service/retries.go"
)

// reviewers is the part of the shop's config that names the two agents.
func (s *show) reviewers() string {
	_, stamp := s.Forge.Bot(rubberStamp)
	return fmt.Sprintf("agents:\n  - {key: %s, capabilities: [%s]}\n  - {account: %d, capabilities: [%[2]s]}\n",
		diligent, claims.SecurityReview, stamp)
}

func earnTrust(ctx context.Context, s *show) error {
	session, err := s.connect(ctx, diligent)
	if err != nil {
		return err
	}
	defer session.Close()
	stamp, _ := s.Forge.Bot(rubberStamp)
	s.say("   Two agents review each push for security. %s reads the diff over MCP and cites it;\n   %s just approves.\n", diligent, stamp)
	retries := func(n int) anyforge.Change {
		return anyforge.Change{By: developer, Message: "Tune the retries", Files: githost.Files{reviewed: fmt.Sprintf("package main\n\nconst retries = %d\n", n)}}
	}
	pr := s.repo.Open(anyforge.Proposal{Change: retries(1)})
	// The claim after the last that is needed is the first to be made in the new phase.
	last := claims.PolicyFor(claims.SecurityReview, fact.Claims{}).MinObservations + 1
	for push := 1; ; push++ {
		if _, err := anyforge.AwaitCheck(ctx, pr, ""); err != nil {
			return err
		}
		pr.Approve(stamp)
		result, err := reviewDiligently(ctx, session, pr.Number())
		if err != nil {
			return err
		}
		run, err := s.expectClaims(ctx, pr)
		if err != nil {
			return err
		}
		s.say("   Push %2d. %s. %s is in %s.", push, run.Title, diligent, result.Phase)
		if push == last {
			return errors.Join(s.sayClaims(run, result.Phase), s.merge(pr), s.askFirst(ctx, session))
		}
		pr.Push(retries(push + 1))
	}
}

// askFirst has the agent check an edit before it proposes one.
func (s *show) askFirst(ctx context.Context, session *sdk.ClientSession) error {
	edit := rehearsal.ReadPaymentsDB
	var verdict fact.Verdict
	if err := call(ctx, session, "check_change", &verdict, `{"repo": "shop", "files": [{"path": %q, "content": %q}]}`, edit.Path, edit.Text); err != nil {
		return err
	}
	s.say("   %s asks before it reads the payments database, and is %s.", diligent, verdict.Decision)
	if verdict.Decision != fact.Refused {
		return errors.New("expected a refusal")
	}
	return nil
}

// expectClaims waits for the check to show the one agent as sound, and the other as flagged.
func (s *show) expectClaims(ctx context.Context, pr anyforge.Pull) (run anyforge.Check, err error) {
	err = anyforge.Await(ctx, func() bool {
		run = pr.Check(forge.ClaimsCheck)
		return strings.Contains(run.Summary, "SOUND: security-review by "+diligent) && strings.Contains(run.Summary, "FLAGGED: security-review by "+rubberStamp)
	})
	if err != nil {
		err = fmt.Errorf("expected a sound claim and a flagged one: %w; the check says:\n%s", err, run.Summary)
	}
	return run, err
}

func (s *show) sayClaims(run anyforge.Check, phase fact.Phase) error {
	s.say("")
	s.sayCheck(forge.ClaimsCheck, run)
	s.quote("| ", run.Summary)
	if phase != fact.Qualified || !strings.Contains(run.Summary, string(fact.BelowThreshold)) {
		return fmt.Errorf("expected %s to be %s, and %s to be %s", diligent, fact.Qualified, rubberStamp, fact.BelowThreshold)
	}
	return nil
}

// connect issues a key, and opens a session with it.
func (s *show) connect(ctx context.Context, name string) (*sdk.ClientSession, error) {
	key, err := s.Command(ctx, "keys", "create", name, "--tenant", tenant, "--all-repos")
	if err != nil {
		return nil, err
	}
	client := oauth2.NewClient(ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: key}))
	transport := &sdk.StreamableClientTransport{Endpoint: s.serverURL + "/mcp", HTTPClient: client}
	return sdk.NewClient(&sdk.Implementation{Name: name}, nil).Connect(ctx, transport, nil)
}

func reviewDiligently(ctx context.Context, session *sdk.ClientSession, pull int) (result claims.Result, err error) {
	var work struct {
		Head, Token string
		Pages       int
	}
	if err := call(ctx, session, "begin_review", &work, `{"repo": "shop", "pull": %d}`, pull); err != nil {
		return result, err
	}
	target := fmt.Sprintf(`"repo": "shop", "pull": %d, "head": %q`, pull, work.Head)
	for page := 1; page <= work.Pages; page++ {
		if err := call(ctx, session, "get_diff_page", &work, `{%s, "page": %d}`, target, page); err != nil {
			return result, err
		}
	}
	err = call(ctx, session, "submit_review", &result,
		`{%s, "decision": "approve", "token": %q, "summary": "The retries stay bounded.", "citations": [{"path": %q, "line": 3}]}`, target, work.Token, reviewed)
	return result, err
}

// call runs a tool on the JSON that format makes, and decodes its answer into out.
func call(ctx context.Context, session *sdk.ClientSession, tool string, out any, format string, args ...any) error {
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(format, args...))})
	if err != nil {
		return err
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError {
		return fmt.Errorf("%s: %s", tool, text)
	}
	return json.Unmarshal([]byte(text), out)
}
