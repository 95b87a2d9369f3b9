import checks from './wrapper/checks.sh?raw';
import command from './wrapper/command.sh?raw';
import group from './wrapper/group.sh?raw';
import main from './wrapper/main.sh?raw';
import profile from './wrapper/profile.sh?raw';
import serve from './wrapper/serve.sh?raw';
import status from './wrapper/status.sh?raw';

/** The one script that runs every try, here or on a cluster. main.sh says how it is called. */
export const wrapper = ['#!/bin/bash', profile, serve, status, command, checks, group, main].join('\n');
