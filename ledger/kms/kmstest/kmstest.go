// Package kmstest plays AWS KMS on loopback, for the real SDK to call.
package kmstest

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// The keys that it has: one that the ledger can use, under two names, and one of another curve.
const (
	Alias     = "alias/plumbgate"
	ARN       = "arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"
	P256Alias = "alias/p256"
)

// A Service is a running mock.
type Service struct {
	// Public is that of the key [Alias].
	Public chain.PublicKey
	// Calls counts the requests, and Disabled makes the key refuse them.
	Calls    atomic.Int64
	Disabled atomic.Bool

	private ed25519.PrivateKey
}

// Start points the SDK's default chain at a new mock, with made-up credentials, until the test ends.
func Start(t *testing.T) *Service {
	public, private, _ := ed25519.GenerateKey(nil)
	s := &Service{Public: chain.PublicKey(public), private: private}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "made-up",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	return s
}

type request struct {
	KeyID                         string
	Message                       []byte
	MessageType, SigningAlgorithm string
}

type reply = map[string]any

func failure(kind string) reply { return reply{"__type": kind, "message": "the mock refuses"} }

// ServeHTTP speaks the protocol awsJson1_1.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Calls.Add(1)
	answer := s.answer(r)
	w.Header().Set("Content-Type", "application/x-amz-json-1.1")
	if answer["__type"] != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Service) answer(r *http.Request) reply {
	var in request
	operation := strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "TrentService.")
	switch {
	case !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/kms/aws4_request"):
		return failure("InvalidSignatureException")
	case json.NewDecoder(r.Body).Decode(&in) != nil:
		return failure("SerializationException")
	case in.KeyID == P256Alias:
		other, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		return publicKey(other.Public(), "ECC_NIST_P256")
	case in.KeyID != Alias && in.KeyID != ARN:
		return failure("NotFoundException")
	case s.Disabled.Load():
		return failure("DisabledException")
	case operation == "GetPublicKey":
		return publicKey(s.private.Public(), "ECC_NIST_EDWARDS25519")
	case operation == "Sign":
		return s.sign(in)
	}
	return failure("UnknownOperationException")
}

func publicKey(key any, spec string) reply {
	der, _ := x509.MarshalPKIXPublicKey(key)
	return reply{"KeyId": ARN, "KeySpec": spec, "KeyUsage": "SIGN_VERIFY", "PublicKey": der}
}

func (s *Service) sign(in request) reply {
	isPlain := in.SigningAlgorithm == "ED25519_SHA_512" && in.MessageType == "RAW"
	if !isPlain || len(in.Message) > 4096 {
		return failure("ValidationException")
	}
	return reply{"KeyId": ARN, "SigningAlgorithm": in.SigningAlgorithm, "Signature": ed25519.Sign(s.private, in.Message)}
}
