package explain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/explain/explaintest"
)

const profile = "arn:aws:bedrock:us-east-1:000000000000:inference-profile/us.model-v1:0"

func findings() []fact.Finding {
	return []fact.Finding{
		{Fingerprint: "f1", RuleID: "LOG", Severity: fact.Error, Path: "a.py", EvidenceExcerpt: `logger.info(tax_id)`},
		{Fingerprint: "f2", RuleID: "NET", Severity: fact.Review, Trace: []fact.Step{{Site: fact.Site{Path: "b.yaml", Excerpt: "trace excerpt"}, Note: "sets URL"}}},
	}
}

func answering(t *testing.T, reply explaintest.Reply) (*Explainer, *explaintest.Bedrock) {
	mock := explaintest.New(t)
	mock.Reply(func(explaintest.Request) explaintest.Reply { return reply })
	return New(mock.Client(), Models{"": profile}), mock
}

func TestExplainsEachFinding(t *testing.T) {
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "a key that the mock's client must not use")
	mock := explaintest.New(t)
	got, err := New(mock.Client(), Models{"": profile}).Explain(t.Context(), "acme", findings())
	if diff := cmp.Diff(map[string]string{"f1": "About LOG.", "f2": "About NET."}, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	sent := mock.Requests()[0]
	var body map[string]json.RawMessage
	if err := json.Unmarshal([]byte(sent.Body), &body); err != nil {
		t.Fatal(err)
	}
	// Some model refuses each of the other parameters.
	if keys := slices.Sorted(maps.Keys(body)); fmt.Sprint(keys) != "[inferenceConfig messages system]" || string(body["inferenceConfig"]) != `{"maxTokens":4096}` {
		t.Errorf("sent %v with %s", keys, body["inferenceConfig"])
	}
	if sent.Model != profile || !strings.Contains(sent.Body, "logger.info(tax_id)") || strings.Contains(sent.Body, "trace excerpt") {
		t.Errorf("sent to %s: %s", sent.Model, sent.Body)
	}
}

func TestUsableReplies(t *testing.T) {
	const blocks = `{"stopReason":"end_turn","output":{"message":{"role":"assistant","content":[
		{"reasoningContent":{"reasoningText":{"text":"{\"f1\":\"thinking\"}"}}},{"text":"{\"f1\":\"one\"}"},{"kindFromTheFuture":{}}]}}}`
	for name, reply := range map[string]explaintest.Reply{
		"fenced":              explaintest.Text("Here you are:\n```json\n{\"f1\": \"one\"}\n```"),
		"other blocks":        {Body: blocks},
		"an invented finding": explaintest.Text(`{"f1":"one","f9":"new","decision":"allowed"}`),
		"other members":       explaintest.Text(`[1] {"f1":"one","count":1,"more":[]}`),
		"wrapped":             explaintest.Text(`{"findings":{"f1":"one"}}`),
		"a list":              explaintest.Text(`[{"fingerprint":"f9","text":"new"},{"fingerprint":"f1","severity":"warning","explanation":"one"}]`),
		"blank prose":         explaintest.Text(`{"f1":"one","f2":" \n"}`),
	} {
		e, _ := answering(t, reply)
		given := findings()
		got, err := e.Explain(t.Context(), "acme", given)
		if diff := cmp.Diff(map[string]string{"f1": "one"}, got) + cmp.Diff(findings(), given); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestUnusableRepliesGiveNoProse(t *testing.T) {
	good := explaintest.Text(`{"f1":"one"}`).Body
	for name, test := range map[string]struct {
		reply    explaintest.Reply
		attempts int
	}{
		"empty":        {explaintest.Reply{Body: `{}`}, 1},
		"no message":   {explaintest.Reply{Body: `{"stopReason":"end_turn"}`}, 1},
		"cut":          {explaintest.Reply{Body: strings.Replace(good, "end_turn", "max_tokens", 1)}, 1},
		"guardrail":    {explaintest.Reply{Body: strings.Replace(good, "end_turn", "guardrail_intervened", 1)}, 1},
		"no JSON":      {explaintest.Text("Looks fine to me."), 1},
		"wrong shape":  {explaintest.Text(`{"f1":[1]}`), 1},
		"not Bedrock":  {explaintest.Reply{Body: "<html>"}, 1},
		"not allowed":  {explaintest.Reply{Status: 403, Exception: "AccessDeniedException", Body: `{"message":"no"}`}, 1},
		"throttled":    {explaintest.Reply{Status: 429, Exception: "ThrottlingException", Body: `{"message":"slow"}`}, 3},
		"service down": {explaintest.Reply{Status: 503, Exception: "ServiceUnavailableException", Body: `{"message":"down"}`}, 3},
	} {
		e, mock := answering(t, test.reply)
		got, err := e.Explain(t.Context(), "acme", findings())
		if err == nil || got != nil || len(mock.Requests()) != test.attempts {
			t.Errorf("%s: prose %v, error %v, %d attempts", name, got, err, len(mock.Requests()))
		}
	}
}

func TestASlowModelIsGivenUp(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	e, mock := answering(t, explaintest.Reply{})
	mock.Reply(func(explaintest.Request) explaintest.Reply {
		giveUp()
		return explaintest.Reply{Hang: true}
	})
	if _, err := e.Explain(ctx, "acme", findings()); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestInputAndOutputAreBounded(t *testing.T) {
	huge := strings.Repeat("x", 1<<16)
	many := make([]fact.Finding, 500)
	for i := range many {
		many[i] = fact.Finding{Fingerprint: fmt.Sprint(i), Summary: huge, EvidenceExcerpt: fact.Excerpt(huge), Trace: make([]fact.Step, 1000)}
	}
	e, mock := answering(t, explaintest.Text(`{"0":"`+huge+`","499":"never asked about"}`))
	got, err := e.Explain(t.Context(), "acme", many)
	if err != nil || len(got) != 1 || got["0"] != huge[:maxProseRunes]+"…" {
		t.Errorf("%d texts, the first of %d bytes, error %v", len(got), len(got["0"]), err)
	}
	if sent := mock.Requests()[0]; len(sent.Findings) != maxFindings || len(sent.Body) > 40_000 {
		t.Errorf("sent %d findings in %d bytes", len(sent.Findings), len(sent.Body))
	}
}

func TestModelsByTenant(t *testing.T) {
	for setting, want := range map[string][]string{
		"":                           nil,
		"m":                          {"m", "m", "m"},
		" m , Acme = " + profile:     {profile, "m", "m"},
		"m,bank=off,":                {"m", "m"},
		"bank=eu.model:0,acme=OFF\n": {"eu.model:0"},
	} {
		models, err := ParseModels(setting)
		if err != nil {
			t.Fatal(err)
		}
		mock := explaintest.New(t)
		var asked []string
		for _, tenant := range []string{"ACME", "bank", "other"} {
			if _, err := New(mock.Client(), models).Explain(t.Context(), tenant, findings()); err != nil {
				t.Fatal(err)
			}
		}
		for _, r := range mock.Requests() {
			asked = append(asked, r.Model)
		}
		if !slices.Equal(asked, want) {
			t.Errorf("%q asked %q, want %q", setting, asked, want)
		}
	}
	for _, bad := range []string{"a,b", "acme=", "=m", "acme=a,ACME=b", "m bank=off"} {
		if _, err := ParseModels(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestNoSettingMeansNoProse(t *testing.T) {
	e, err := Connect(t.Context(), Models{})
	if e != nil || err != nil {
		t.Fatal(e, err)
	}
	if got, err := e.Explain(t.Context(), "acme", findings()); got != nil || err != nil {
		t.Error(got, err)
	}
}
