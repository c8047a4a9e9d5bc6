package command

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/explain"
)

type serveCommand struct {
	settings.Settings `embed:""`
}

func (c *serveCommand) Run(s *Session) error {
	if !s.HasKernel {
		return errors.New("this build has no replay kernel, so a later release could not replay the verdicts that it recorded: build it with `make build`")
	}
	log := s.log()
	models, err := explain.ParseModels(c.BedrockModel)
	if err != nil {
		return fmt.Errorf("PLUMBGATE_BEDROCK_MODEL: %w", err)
	}
	explainer, err := explain.Connect(s.Context, models)
	if err != nil {
		log.Error("findings will have no prose", "error", err) // which must not hold up verdicts
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("PLUMBGATE_LISTEN: %w", err)
	}
	return (&server.Server{Settings: c.Settings, Log: log, Explainer: explainer, Now: time.Now}).Run(s.Context, listener)
}
