package kms_test

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/ledger/kms"
	"github.com/plumbgate/plumbgate/ledger/kms/kmstest"
)

func TestAKeyIsFoundOrTheCauseIsNamed(t *testing.T) {
	service := kmstest.Start(t)
	for _, c := range []struct{ id, region, cause string }{
		{kmstest.Alias, "eu-west-1", ""},
		{kmstest.ARN, "", ""},
		{kmstest.ARN, "us-east-1", ""},
		{kmstest.Alias, "", "needs a region"},
		{"alias/absent", "eu-west-1", "NotFoundException"},
		{kmstest.P256Alias, "eu-west-1", "has the spec ECC_NIST_P256, and the ledger needs ECC_NIST_EDWARDS25519"},
	} {
		t.Setenv("AWS_REGION", c.region)
		signer, err := kms.NewSigner(t.Context(), c.id)
		switch {
		case c.cause == "" && (err != nil || signer.Public() != service.Public || signer.Key() == service.Public):
			t.Errorf("%+v gave %v, %v", c, signer, err)
		case c.cause != "" && (err == nil || !strings.Contains(err.Error(), c.cause)):
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
