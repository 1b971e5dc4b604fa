package fetch

import (
	"cmp"
	"context"
	"strings"

	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"kustz-valtrace/helm-valtrace/internal/target"
)

// locateAs is locate by the rules of a controller.
func (c *Client) locateAs(reference string, options Options) (string, error) {
	location, err := c.locateByDigest(reference, options)
	if err == nil || !options.Tags.Insecure || options.PlainHTTP {
		return location, err
	}
	// A file of the repository may ask for plain HTTP, and only the user may send credentials that way.
	options.PlainHTTP, options.Anonymous = true, true
	options.CaFile, options.CertFile, options.KeyFile, options.InsecureSkipTLSVerify = "", "", "", false
	return c.locateByDigest(reference, options)
}

// locateByDigest picks the tag itself, because Helm takes no tag such as latest, and skips v1.0.0 in a range.
func (c *Client) locateByDigest(reference string, options Options) (string, error) {
	if options.Tags.Reader == target.HelmTags || strings.Contains(reference, "@") {
		return c.sdk.locate(reference, options)
	}
	repository, err := c.registryOf(reference, options)
	if err != nil {
		return "", err
	}
	ctx, tag := context.Background(), repository.Reference.Reference
	if tag == "" {
		if tag, err = pickTag(ctx, repository, options); err != nil {
			return "", err
		}
	}
	found, err := repository.Resolve(ctx, tag)
	if err != nil {
		return "", err
	}
	options.Version, options.Devel, repository.Reference.Reference = "", false, found.Digest.String()
	return c.sdk.locate("oci://"+repository.Reference.String(), options)
}

func pickTag(ctx context.Context, repository *remote.Repository, options Options) (string, error) {
	if target.IsVersion(options.Version) {
		return strings.ReplaceAll(options.Version, "+", "_"), nil
	}
	var tags []string
	err := repository.Tags(ctx, "", func(page []string) error {
		tags = append(tags, page...)
		return nil
	})
	if err != nil {
		return "", err
	}
	return options.Tags.Newest(cmp.Or(options.Version, "*"), tags)
}

// registryOf takes the credentials that Helm would: the flags, its own store, and then Docker's.
func (c *Client) registryOf(reference string, o Options) (*remote.Repository, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(reference, "oci://"))
	if err != nil {
		return nil, err
	}
	if o.Anonymous {
		o.CertFile, o.KeyFile = "", ""
	}
	client := &auth.Client{Cache: auth.NewCache()}
	if client.Client, err = o.tlsClient(); err != nil {
		return nil, err
	}
	repository.Client, repository.PlainHTTP = client, o.PlainHTTP && client.Client == nil
	switch {
	case o.Anonymous:
	case o.Username != "" && o.Password != "":
		client.Credential = auth.StaticCredential(repository.Reference.Registry,
			auth.Credential{Username: o.Username, Password: o.Password})
	default:
		detect := credentials.StoreOptions{DetectDefaultNativeStore: true}
		own, err := credentials.NewStore(c.settings.RegistryConfig, detect)
		if err != nil {
			return nil, err
		}
		client.Credential = credentials.Credential(own)
		if dockers, err := credentials.NewStoreFromDocker(detect); err == nil {
			client.Credential = credentials.Credential(credentials.NewStoreWithFallbacks(own, dockers))
		}
	}
	return repository, nil
}
