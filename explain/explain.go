// Package explain asks a model on Amazon Bedrock to put findings into plain
// words.
//
// It cannot alter a verdict: it is given findings, not the verdict, and returns
// only text under the fingerprints it was given. That text is inert in
// Markdown, whatever the model or the repository wrote.
package explain

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

const (
	// deadline covers a whole call, the SDK's retries included.
	deadline = 45 * time.Second
	// maxTokens leaves room for a model that reasons before it answers. It is
	// the only parameter sent, as no other is taken by every model.
	maxTokens     = 4096
	maxProseRunes = 700
)

// An Explainer writes prose for findings. A nil Explainer writes none.
type Explainer struct {
	client *bedrockruntime.Client
	models Models
}

// New returns an Explainer that calls Bedrock through client.
func New(client *bedrockruntime.Client, models Models) *Explainer {
	return &Explainer{client: client, models: models}
}

// Connect returns an Explainer with the region and credentials of the AWS SDK's
// default chain. With no models it returns nil, and looks for neither.
func Connect(ctx context.Context, models Models) (*Explainer, error) {
	if len(models) == 0 {
		return nil, nil
	}
	aws, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("load the AWS configuration for Bedrock: %w", err)
	}
	if aws.Region == "" {
		return nil, errors.New("a Bedrock model needs a region: set AWS_REGION")
	}
	return New(bedrockruntime.NewFromConfig(aws), models), nil
}

// Model returns the id of the model that writes for a tenant, or "" if none does.
func (e *Explainer) Model(tenant string) string {
	if e == nil {
		return ""
	}
	return e.models.of(tenant)
}

// Explain returns one line of inert Markdown for each finding that the model
// explained, by fingerprint. The caller labels it as model-written, and on an
// error does without.
func (e *Explainer) Explain(ctx context.Context, tenant string, findings []fact.Finding) (map[string]string, error) {
	model := e.Model(tenant)
	if model == "" || len(findings) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	findings = findings[:min(len(findings), maxFindings)]
	reply, err := e.client.Converse(ctx, &bedrockruntime.ConverseInput{
		ModelId: &model,
		System:  []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: instructions}},
		Messages: []types.Message{{
			Role:    types.ConversationRoleUser,
			Content: []types.ContentBlock{&types.ContentBlockMemberText{Value: prompt(findings)}},
		}},
		InferenceConfig: &types.InferenceConfiguration{MaxTokens: new(int32(maxTokens))},
	})
	if err != nil {
		return nil, fmt.Errorf("ask %s: %w", model, err)
	}
	written, err := readReply(reply)
	if err != nil {
		return nil, fmt.Errorf("read the reply of %s: %w", model, err)
	}
	return proseFor(findings, written), nil
}

// proseFor goes by the findings, so that nothing the model invented gets out.
func proseFor(findings []fact.Finding, written map[string]string) map[string]string {
	prose := map[string]string{}
	for _, f := range findings {
		if text := strings.TrimSpace(written[f.Fingerprint]); text != "" {
			prose[f.Fingerprint] = render.Inert(clip(text, maxProseRunes))
		}
	}
	return prose
}
