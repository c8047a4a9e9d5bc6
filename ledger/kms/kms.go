// Package kms keeps the ledger's root key in AWS KMS.
package kms

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/config"
	awskms "github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// timeout bounds one call with its retries. A change of keys holds a chain meanwhile.
const timeout = 10 * time.Second

// A Key is a [chain.Root] in KMS.
type Key struct {
	client *awskms.Client
	// arn stays this key's if its alias is moved to another.
	arn    *string
	public chain.PublicKey
}

// Open finds a key by its id, ARN or alias, with the credentials of the SDK's default
// chain. The region is the ARN's, or else that chain's too.
func Open(ctx context.Context, id string) (*Key, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	named, _ := arn.Parse(id) // an id or an alias has no region
	aws, err := config.LoadDefaultConfig(ctx, config.WithRegion(named.Region))
	if err != nil {
		return nil, fmt.Errorf("loading the AWS configuration: %w", err)
	}
	if aws.Region == "" {
		return nil, errors.New("a KMS key needs a region: give its ARN, or set AWS_REGION")
	}
	client := awskms.NewFromConfig(aws)
	found, err := client.GetPublicKey(ctx, &awskms.GetPublicKeyInput{KeyId: &id})
	if err != nil {
		return nil, fmt.Errorf("reading the KMS key %s: %w", id, err)
	}
	parsed, _ := x509.ParsePKIXPublicKey(found.PublicKey)
	public, ok := parsed.(ed25519.PublicKey)
	if !ok {
		return nil, fmt.Errorf("the KMS key %s has the spec %s, and the ledger needs %s", id, found.KeySpec, types.KeySpecEccNistEdwards25519)
	}
	return &Key{client, found.KeyId, chain.PublicKey(public)}, nil
}

// NewSigner opens a key, and has it certify a short-lived one.
func NewSigner(ctx context.Context, id string) (*chain.Signer, error) {
	root, err := Open(ctx, id)
	if err != nil {
		return nil, err
	}
	return chain.Certify(ctx, root, time.Now())
}

// Public implements [chain.Root].
func (k *Key) Public() chain.PublicKey { return k.public }

// Sign implements [chain.Root]. KMS takes a message of up to 4,096 bytes.
func (k *Key) Sign(ctx context.Context, message []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	signed, err := k.client.Sign(ctx, &awskms.SignInput{
		KeyId: k.arn, Message: message, MessageType: types.MessageTypeRaw, SigningAlgorithm: types.SigningAlgorithmSpecEd25519Sha512,
	})
	if err != nil {
		return nil, fmt.Errorf("signing with the KMS key %s: %w", *k.arn, err)
	}
	return signed.Signature, nil
}
