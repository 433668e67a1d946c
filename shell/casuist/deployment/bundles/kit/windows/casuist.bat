@echo off
rem Without arguments, this opens the home screen. With arguments, it runs that command.
setlocal DisableDelayedExpansion
if not exist "%~dp0{program}\python.exe" goto missing
"%~dp0{program}\python.exe" -I -B -m casuist.cli.portable %*
set "STATUS=%ERRORLEVEL%"
rem After a double click, keep the window open so that an error can be read.
if "%~1"=="" if not "%STATUS%"=="0" pause
exit /b %STATUS%

:missing
echo Extract the whole zip file first. See README.txt.
pause
exit /b 1
