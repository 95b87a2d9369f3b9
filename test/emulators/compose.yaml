# A whole LocalStack for the tests, in place of MiniStack. This file has never been run.
#   docker compose --file test/emulators/compose.yaml up --wait
#   HEADWATER_TEST_ENDPOINT=http://127.0.0.1:4566 HEADWATER_TEST_LOCALSTACK=http://127.0.0.1:4566 npm test
services:
  localstack:
    image: localstack/localstack:4.14.0
    ports:
      - 127.0.0.1:4566:4566
    environment:
      DISABLE_EVENTS: "1"
      SQS_ENDPOINT_STRATEGY: path
      # The functions are built for Arm, and are plain JavaScript.
      LAMBDA_IGNORE_ARCHITECTURE: "1"
    volumes:
      # It runs each function in a container of its own.
      - /var/run/docker.sock:/var/run/docker.sock
