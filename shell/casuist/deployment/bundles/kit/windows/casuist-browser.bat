@echo off
call "%~dp0casuist.bat" serve
if errorlevel 1 pause
