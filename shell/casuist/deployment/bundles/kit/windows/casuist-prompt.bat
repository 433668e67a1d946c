@echo off
rem Opens a command prompt in which "casuist" is a command. PATH changes in this window only.
set "PATH=%~dp0;%PATH%"
cd /d "%USERPROFILE%"
echo casuist --help
"%ComSpec%" /k
