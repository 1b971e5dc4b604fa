# For a cluster of your own. It generates the database Secret, so use build or apply, and not render.
namespace: shop-dev
secrets:
  literals:
    - {name: shop-db, pairs: {password: only-for-development}}
