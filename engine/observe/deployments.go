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

// Reached lists, for each node, the files of shared code that it surely runs in a
// request's head. The request must have a policy.
func (o *Observer) Reached(ctx context.Context, request Request) (map[string][]string, error) {
	return observing(ctx, o, request, func(run *observation) map[string][]string {
		reached := map[string][]string{}
		for _, node := range run.files.Nodes() {
			for _, file := range run.calls.SurelyRun(run.head.reader, node) {
				if run.files.Owner(file) == "" {
					reached[node] = append(reached[node], file)
				}
			}
		}
		return reached
	})
}
