package observe

import (
	"context"

	"github.com/plumbgate/plumbgate/engine/deploy"
)

// Deployments lists the workloads that a request's head describes, with the
// node of its policy that each runs. The request must have a policy.
func (o *Observer) Deployments(ctx context.Context, request Request) ([]deploy.Deployed, error) {
	request.onlyDeployments = true
	return observing(ctx, o, request, func(run *observation) []deploy.Deployed { return run.calls.Deployment.Deployments(run.head.reader) })
}
